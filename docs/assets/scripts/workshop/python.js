// Runs one job at a time in a worker, which is started by the first. To stop a job, the worker
// is ended: gentler ways need headers that a static host does not send.
"use strict";

const Python = (() => {
  const absolute = (path) => new URL(path, location).href;
  const places = { pyodide: absolute(Workshop.pyodide), wheel: Workshop.wheel, archive: absolute(Workshop.package) };
  const queue = []; // the first is running
  const loadedMark = (kind) => `${places.pyodide} ${kind === "program" ? "python" : "numpy"}`;
  let worker = null;

  function send(message) {
    try {
      if (!worker) {
        worker = new Worker(Workshop.worker, { type: "module" });
        worker.onmessage = ({ data }) => receive(data);
        worker.onerror = () => abandon("unavailable");
      }
      worker.postMessage({ places, ...message });
    } catch {
      abandon("unavailable"); // a page that was opened from disk may start no worker
    }
  }

  function startFirst() {
    const job = queue[0]?.job;
    if (job) send({ job, needsNumpy: job.kind !== "program" || /\bnumpy\b/.test(job.source) });
  }

  /** Starts Python while the reader types, if this tab has downloaded it already. */
  function prepare(kind, passedWork) {
    try {
      if (!worker && sessionStorage[loadedMark(kind)]) send({ needsNumpy: kind !== "program", work: passedWork() });
    } catch {
      // Storage is switched off, so the first press starts it.
    }
  }

  function noteLoaded(kind) {
    try {
      sessionStorage[loadedMark(kind)] = true;
    } catch {
      // As above.
    }
  }

  function finish(outcome) {
    queue.shift()?.resolve(outcome);
    startFirst();
  }

  function abandon(failure) {
    if (worker) worker.onmessage = worker.onerror = null;
    worker?.terminate();
    worker = null;
    finish({ failure });
  }

  function receive({ printed, phase, verdict, failure }) {
    if (failure) abandon(failure);
    else if (verdict) finish({ verdict });
    else if (phase) {
      noteLoaded(queue[0].job.kind);
      queue[0].onPhase(phase);
    } else queue[0]?.onPrint(printed);
  }

  /** `outcome` comes to be {verdict}, or {failure}: stopped, crashed or unavailable. */
  function run(job, onPhase, onPrint) {
    const entry = { job, onPhase, onPrint };
    const outcome = new Promise((resolve) => (entry.resolve = resolve));
    onPhase(queue.length ? "waiting" : "loading");
    if (queue.push(entry) === 1) startFirst();

    function stop() {
      if (queue[0] === entry) abandon("stopped");
      else if (queue.includes(entry)) queue.splice(queue.indexOf(entry), 1)[0].resolve({ failure: "stopped" });
    }
    return { outcome, stop };
  }

  return { run, prepare };
})();
