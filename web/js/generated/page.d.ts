/** The files of the page's module, if it has been split. */
export const HALVES: [first: string, rest: string] | null;
/** The name of the lesson that the course begins with. */
export const FIRST_LESSON: string;
