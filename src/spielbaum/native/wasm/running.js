// Running kernels beside Python. This is one expression, a function of Emscripten's module.
//
// A kernel runs on a stack of its own, which the browser can set aside. So Python waits for it as it
// would for a thread, and whenever the kernel pauses, timers and requests have their turn.
(emscripten) => {
  const STACK_BYTES = 2 ** 22;
  const TURN_MILLISECONDS = 4;
  const MOST_POLLS = 2 ** 16;
  const idleStacks = [];
  const paused = [];
  const { port1, port2 } = new MessageChannel(); // A timer would wait for 4 ms at least.
  port1.onmessage = () => paused.shift()();

  /** Return a `pause`, which learns how many polls of the stop flag a turn takes. */
  function newPause() {
    let polls = 1;
    let resumed = 0;
    return new WebAssembly.Suspending(async () => {
      const isEarly = performance.now() - resumed < TURN_MILLISECONDS;
      polls = isEarly ? Math.min(2 * polls, MOST_POLLS) : Math.ceil(0.75 * polls);
      if (!isEarly) await new Promise((resume) => port2.postMessage(paused.push(resume)));
      resumed = performance.now();
      return polls;
    });
  }

  function newStack() {
    const top = (emscripten._malloc(STACK_BYTES) >>> 0) + STACK_BYTES;
    const pointer = new WebAssembly.Global({ value: "i32", mutable: true }, top & -16);
    return { pointer, entries: new Map() };
  }

  /** A kernel gets Python's memory, its table of functions and its C library. */
  function entryOf(module, stack) {
    const own = { __stack_pointer: stack.pointer, pause: newPause() };
    const shared = (name) => emscripten.resolveGlobalSymbol(name.replace("__linear_", "")).sym;
    const env = new Proxy(own, { get: (_, name) => own[name] ?? shared(name) });
    return WebAssembly.promising(new WebAssembly.Instance(module, { env }).exports.entry);
  }

  return (bytes) => {
    const module = new WebAssembly.Module(bytes);
    return async (row) => {
      const stack = idleStacks.pop() ?? newStack();
      if (!stack.entries.has(module)) stack.entries.set(module, entryOf(module, stack));
      const status = await stack.entries.get(module)(row);
      idleStacks.push(stack);
      return status;
    };
  };
};
