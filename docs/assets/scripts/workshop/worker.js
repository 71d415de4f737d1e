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

let pyodide, answer, hasNumpy;
let loading = Promise.resolve();

async function load(places, needsNumpy) {
  if (!pyodide) {
    const { loadPyodide } = await import(`${places.pyodide}pyodide.mjs`);
    pyodide = await loadPyodide({ indexURL: places.pyodide, stdin: () => null });
    pyodide.unpackArchive(await (await fetch(places.archive)).arrayBuffer(), "zip");
    answer = pyodide.pyimport("workshop.browser").answer;
  }
  if (needsNumpy && !hasNumpy) {
    await pyodide.loadPackage(places.wheel ? places.pyodide + places.wheel : "numpy", { messageCallback() {} });
    pyodide.runPython("import numpy.random, workshop.checking");
    hasNumpy = true;
  }
}

// A message with no job only loads.
self.onmessage = async ({ data: { places, needsNumpy, job } }) => {
  try {
    await (loading = loading.then(() => load(places, needsNumpy)));
  } catch {
    return postMessage({ failure: "unavailable" });
  }
  if (!job) return;
  postMessage({ phase: "running" });
  try {
    postMessage({ verdict: JSON.parse(answer(JSON.stringify(job), (printed) => postMessage({ printed }))) });
  } catch {
    postMessage({ failure: "crashed" });
  }
};
