// Defines `<setpoint-lab>` as a side effect of being imported.

import { defineElement } from "./site/module.js";

defineElement();
