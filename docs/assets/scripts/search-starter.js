// Material starts its search worker with every page. This one fetches the real one when it is first asked.
"use strict";

addEventListener(
  "message",
  ({ data }) => {
    importScripts("search-worker.js");
    dispatchEvent(new MessageEvent("message", { data }));
  },
  { once: true },
);
