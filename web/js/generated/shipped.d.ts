/** The names of the files that are loaded on demand. */
export const SHIPPED: string[];
/** Differs whenever one of those files does. */
export const BUILD: string;
