// Runs commands away from the page. The build puts Emscripten's script, which defines `superstep`,
// in front of this one.

/* global superstep */

import { execute } from "./command.js";

addEventListener("message", ({ data }) =>
  execute(superstep, data, (progress) => postMessage({ progress })).then(
    (outcome) => postMessage({ outcome }),
    (error) => postMessage({ failure: error?.message ?? `error ${error?.errno} of its files` }),
  ),
);
