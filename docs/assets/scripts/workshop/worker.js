// Pyodide, off the page's thread. scripts/book/workshop/browser.py answers each job.

// When a download fails, Pyodide only logs it, and waits for ever. So each is finished here.
const plainFetch = self.fetch;
self.fetch = async (...request) => {
  try {
    const response = await plainFetch(...request);
    if (!response.ok) throw new Error(`${response.status}: ${response.url}`);
    return new Response(await response.arrayBuffer(), response);
  } catch {
    postMessage({ failure: "unavailable" });
    return new Promise(() => {}); // the page ends this worker
  }
};

let pyodide, entry, hasNumpy;
let loading = Promise.resolve();

async function load(places, needsNumpy) {
  if (!pyodide) {
    const { loadPyodide } = await import(`${places.pyodide}pyodide.mjs`);
    pyodide = await loadPyodide({ indexURL: places.pyodide, stdin: () => null });
    pyodide.unpackArchive(await (await fetch(places.archive)).arrayBuffer(), "zip");
    entry = pyodide.pyimport("workshop.browser");
  }
  if (needsNumpy && !hasNumpy) {
    await pyodide.loadPackage(places.wheel ? places.pyodide + places.wheel : "numpy", { messageCallback() {} });
    pyodide.runPython("import numpy.random, workshop.checking");
    hasNumpy = true;
  }
}

// A message with no job only loads, and checks the reader's earlier work.
self.onmessage = async ({ data: { places, needsNumpy, job, work } }) => {
  try {
    await (loading = loading.then(() => load(places, needsNumpy)));
  } catch {
    return postMessage({ failure: "unavailable" });
  }
  try {
    if (!job) return needsNumpy && entry.prepare(JSON.stringify(work));
    postMessage({ phase: "running" });
    postMessage({ verdict: JSON.parse(entry.answer(JSON.stringify(job), (printed) => postMessage({ printed }))) });
  } catch {
    postMessage({ failure: "crashed" });
  }
};
