/** The text of web/styles/element.css. */
export const ELEMENT_STYLES: string;
