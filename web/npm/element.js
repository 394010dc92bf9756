import { defineElement } from "./site/module.js";

defineElement();
