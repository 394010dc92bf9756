/** The names of the files that are loaded on demand. */
export const SHIPPED: string[];
/** The files of each feature. A debug build has none. */
export const FEATURES: Record<string, string[]>;
/** Differs whenever any file of the site does. */
export const BUILD: string;
