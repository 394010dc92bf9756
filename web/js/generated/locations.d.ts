/** Each shipped file as `new URL(name, import.meta.url)`, the form that bundlers follow. */
export const LOCATIONS: Record<string, URL | undefined>;
