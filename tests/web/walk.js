// One seeded walk over the game screen, by its own buttons. It resolves to its count of actions.
async (seed) => {
  const ACTIONS = 16;
  const GAMES = [
    { game: "tictactoe" },
    { game: "tictactoe", moves: "B2 A1 C3 A3" },
    { game: "tictactoe", moves: "A2 B2 B1 A1 C2 C3" },
    { game: "foxhens", position: "HHH/HHH/2HH3/3FH2/3HH2/1H1/F2 f" }, // The foxes move twice.
    { game: "counter.py" },
    { game: "morpion:variant=4T,start=XXX.XXX" },
  ];
  const SEATS = [
    ["human", "human"],
    ["human", "level1"],
    ["level1", "human"],
  ];

  let state = seed;
  function below(count) {
    state += 0x9e3779b9; // A counter, whose bits are then mixed.
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) % count;
  }
  const oneOf = (choices) => choices[below(choices.length)];

  // The page's short delays are skipped, and counted with its requests, to know when it rests.
  const { fetch: send, setTimeout: later, clearTimeout: cancel, confirm: ask } = window;
  const pending = new Set();
  const page = {
    confirm: () => true,
    async fetch(url, how) {
      const mark = {};
      pending.add(mark);
      try {
        const response = await send(url, how);
        const body = await response.json();
        return { ok: response.ok, status: response.status, json: async () => body };
      } finally {
        pending.delete(mark);
      }
    },
    setTimeout(job, delay) {
      if (delay > 300) return later(job, delay);
      const timer = later(() => pending.delete(timer) && job());
      pending.add(timer);
      return timer;
    },
    clearTimeout: (timer) => pending.delete(timer) + cancel(timer),
  };

  const all = (selector) => [...document.querySelectorAll(selector)];
  const textOf = (selector) => document.querySelector(selector)?.textContent ?? "";
  const find = (name) =>
    all("main button, dialog button").find(
      (each) => [each.textContent, each.ariaLabel].includes(name) && each.ariaDisabled !== "true",
    );
  const press = (name) => Boolean(find(name)) && (find(name).click(), name);
  const get = async (path) => (await send(`api/v1${path}`)).json();
  const post = async (path, body, headers) =>
    (await send(`api/v1${path}`, { method: "POST", body, headers })).json();

  async function until(condition) {
    const deadline = Date.now() + 90000;
    do {
      await new Promise((done) => later(done, 4));
      require(Date.now() < deadline, "the page comes to rest");
    } while (!condition());
  }
  const rest = () =>
    until(() => !pending.size && !all("[aria-busy=true], [data-waiting=true]").length);

  let id;
  async function open(address) {
    location.hash = `#/saved/${id}`;
    await until(() => all(`.library a[href$="${id}"]`).length);
    const row = textOf(`.library a[href$="${id}"]`);
    location.hash = address;
    await until(() => all(".table[data-length]").length);
    return row;
  }

  const log = [];
  function require(holds, invariant) {
    if (!holds) throw new Error(`Walk ${seed}: not true that ${invariant}. ${log.join(", ")}`);
  }
  const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

  /** The game as the server holds it, and the node that the page shows. */
  async function look() {
    const view = await get(`/games/${id}`);
    const nodes = new Map(view.tree.map((each) => [each.node, each]));
    const main = [0];
    for (const node of main) main.push(...nodes.get(node).children.slice(0, 1));
    const shape = (node) => [nodes.get(node).move, nodes.get(node).children.map(shape)];
    const hasAComputer = view.seats.some((seat) => seat !== "human");
    return {
      ...view,
      nodes,
      main,
      moves: main.slice(1).map((node) => nodes.get(node).move),
      shape: shape(0),
      shown: Number(document.querySelector(".line [aria-current]")?.dataset.key ?? 0),
      isPaused: hasAComputer && view.paused,
      isLive: hasAComputer && !view.paused && !view.over,
    };
  }

  async function choosePlayers(seats) {
    if (!press("Players")) return false;
    all("dialog select").forEach((select, side) => {
      select.value = seats[side];
      select.dispatchEvent(new Event("change"));
    });
    press("Apply");
    await until(() => !all("dialog").length);
    return `players ${seats}`;
  }

  // Each returns what it has done, or false if the page does not offer that just now.
  const actions = {
    async move(now) {
      if (!all(".spot").length) return false;
      const move = oneOf(all(".spot").flatMap((spot) => spot.dataset.moves.split(" ")));
      document.querySelector(".history input").value = move;
      document.querySelector(".history form").requestSubmit();
      await rest();
      const next = await look();
      const node = next.nodes.get(now.shown).children.find((n) => next.nodes.get(n).move === move);
      if ([now.cursor, now.main.at(-1)].includes(now.shown)) {
        require(next.main.includes(node), "a move where the game stands is the game");
      } else require(same(next.main, now.main), "a move elsewhere leaves the main line");
      return `move ${move}`;
    },
    undo: () => press("Undo"),
    redo: () => press("Redo"),
    step: () => press(oneOf(["To the start", "One move back", "One move on", "To the end"])),
    jump() {
      const entry = oneOf(all(".line button"));
      entry?.click();
      return Boolean(entry) && `jump ${entry.textContent}`;
    },
    promote: () => press(oneOf(["Promote", "Main line"])),
    delete: () => !below(3) && press("Delete"),
    resume: () => press("Play on") || press("Play on from here"),
    players({ game }) {
      return choosePlayers(oneOf(game === "tictactoe" ? [...SEATS, ["human", "matchbox"]] : SEATS));
    },
    async pause({ isPaused }) {
      if (isPaused || !(await choosePlayers(["level1", "level1"]))) return false;
      press("Pause");
      return "pause";
    },
    async reload(now) {
      const row = await open(location.hash);
      const count = now.puzzle ? "Score" : `Moves: ${now.moves.length} `;
      require(row.includes(count), "Saved shows the main line");
      await rest();
      require((await look()).shown === now.shown, "a reload shows the same position");
      return "reload";
    },
    async export(now) {
      const link = oneOf(all(".downloads a").slice(0, below(8) ? 2 : 3));
      ({ id } = await post("/uploads", await (await send(link.href)).blob()));
      await open(`#/game/${id}`);
      await rest();
      require(same((await look()).shape, now.shape), "an exported game imports with all its lines");
      return `export ${link.textContent}`;
    },
  };
  const kinds = ["move", "move", "move", "move", "undo", "jump", ...Object.keys(actions)];

  async function check(kind, before, now) {
    const [listed] = await get("/games");
    const file = await get(`/games/${id}/file.spiel`);
    const entries = all(".line > button").map((entry) => Number(entry.dataset.key));
    const { over } = document.querySelector(".table").dataset;
    require(same(entries, now.main.slice(1)), "the list of moves shows the main line");
    require(same(file.moves, now.moves), "a file holds the main line");
    require(listed.id === id && listed.length === now.moves.length, "Saved lists the main line");
    if (now.shown === now.main.at(-1)) {
      const winner = listed.winner == null ? "" : `Won by ${now.sides[listed.winner]}`;
      const says = now.puzzle ? String(listed.score) : winner;
      const agrees = over === String(listed.over) && textOf(".status").includes(says);
      require(agrees, "Saved and the board agree on how the game stands");
    }
    require(now.main.includes(now.cursor), "the cursor is on the main line");
    const isAVariation = textOf(".remark").includes("This is a variation");
    require(isAVariation !== now.main.includes(now.shown), "a variation is called one");
    const isLocked = over === "true" || (now.isLive && now.shown !== now.cursor);
    require(isLocked !== all(".spot").length > 0, "one can move unless looking back or at an end");
    const hasLearnt = textOf(".remark").includes("has learnt from");
    require(hasLearnt === (now.shown === now.taught_at), "a learner claims only its own ending");
    require(!all(".notice").length, `nothing is refused: ${textOf(".notice")}`);
    if (kind === "export") return;
    const added = now.nodes.size - before.nodes.size;
    if (kind !== "delete") {
      require([...before.nodes.keys()].every((node) => now.nodes.has(node)), "no move is lost");
    }
    if (["undo", "redo", "step", "jump", "reload"].includes(kind)) {
      require(same(now.main, before.main) ||
        (kind === "undo" && added > 0), "looking changes no line");
    }
    const mayWake = ["resume", "players", "pause"].includes(kind);
    const isATakeback = kind === "undo" && before.shown === before.cursor;
    if (!before.isLive && !mayWake && !isATakeback) {
      require(!now.isLive && added <= Number(kind === "move"), "analysis wakes no computer");
    }
    if (before.isPaused && kind !== "resume") require(now.paused, "only Play on ends a pause");
  }

  Object.assign(window, page);
  const main = document.querySelector("main");
  main.hidden = true; // Painting would take most of the time.
  try {
    const setup = { ...oneOf(GAMES), seats: oneOf(SEATS) };
    log.push(JSON.stringify(setup));
    ({ id } = await post("/games", JSON.stringify(setup), { "Content-Type": "application/json" }));
    await open(`#/game/${id}`);
    await rest();
    for (let now = await look(); log.length <= ACTIONS;) {
      const kind = oneOf(kinds);
      const done = await actions[kind](now);
      if (!done) continue;
      log.push(done);
      await rest();
      const before = now;
      now = await look();
      await check(kind, before, now);
    }
    location.hash = "#/saved";
    await rest();
    for (const game of await get("/games"))
      await send(`api/v1/games/${game.id}`, { method: "DELETE" });
    return log.length - 1;
  } finally {
    Object.assign(window, { fetch: send, setTimeout: later, clearTimeout: cancel, confirm: ask });
    main.hidden = false;
  }
};
