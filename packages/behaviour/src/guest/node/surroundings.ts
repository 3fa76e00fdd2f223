import { createRequire, syncBuiltinESMExports } from "node:module";

/** The same instant for every run. */
const NOW = Date.UTC(2030, 5, 15, 12);
const WRITES =
  /^(write|append)File|^(rm|rmdir|unlink|rename|mkdir|mkdtemp|copyFile|cp|chmod|chown|symlink|link|truncate)(Sync)?$|^createWriteStream$/;
const READS = /^(readFile(Sync)?|createReadStream)$/;

export interface Listener {
  /** Throws, unless the act may go ahead. */
  onAct(name: string, args: unknown[]): void;
  onRead(path: unknown): void;
}

interface Timer {
  at: number;
  run(): void;
}

/** The clock, chance and the world outside, as one scenario meets them. */
export class Surroundings {
  isRandom = false;
  #state = 0;
  #elapsed = 0;
  #timers: Timer[] = [];

  constructor(listener: Listener) {
    this.#replaceChance();
    this.#replaceClock();
    guardOutside(listener);
    syncBuiltinESMExports();
  }

  reset(seed: number): void {
    this.isRandom = false;
    this.#state = seed;
    this.#elapsed = 0;
    this.#timers = [];
  }

  /** Moves the clock to the next timer, if there is one. */
  fireTimer(): boolean {
    const timer = this.#timers.sort((a, b) => a.at - b.at).shift();
    if (!timer) return false;
    this.#elapsed = timer.at;
    timer.run();
    return true;
  }

  #replaceChance(): void {
    Math.random = () => {
      this.isRandom = true;
      const mixed = Math.sin(++this.#state * 12.9898) * 43758.5453;
      return mixed - Math.floor(mixed);
    };
  }

  #replaceClock(): void {
    const now = (): number => NOW + this.#elapsed;
    Date.now = now;
    globalThis.Date = new Proxy(Date, {
      construct: (real, args, newTarget) => Reflect.construct(real, args.length > 0 ? args : [now()], newTarget),
    });
    performance.now = () => this.#elapsed;
    const start = (callback: (...args: unknown[]) => void, delay?: number, ...args: unknown[]): object => {
      const self = (): object => timer;
      const at = this.#elapsed + (Number(delay) || 0);
      const timer = { at, run: () => callback(...args), ref: self, unref: self, refresh: self };
      this.#timers.push(timer);
      return timer;
    };
    const clear = (timer: unknown): void => {
      this.#timers = this.#timers.filter((other) => other !== timer);
    };
    const sleep = (delay: number, value: unknown): Promise<unknown> => new Promise((done) => start(done, delay, value));
    Object.assign(start, { [Symbol.for("nodejs.util.promisify.custom")]: sleep });
    Object.assign(globalThis, { setTimeout: start, setInterval: start, clearTimeout: clear, clearInterval: clear });
    Object.assign(builtIn("timers/promises"), { setTimeout: sleep });
  }
}

const builtIn = (name: string): object => createRequire(process.execPath)(`node:${name}`);

function guardOutside({ onAct, onRead }: Listener): void {
  const before = (holder: object, names: RegExp, listen: (name: string, args: unknown[]) => void): void => {
    for (const name of Object.keys(holder).filter((key) => names.test(key))) {
      const apply = (real: () => unknown, self: unknown, args: unknown[]): unknown => {
        listen(name.replace(/Sync$/, ""), args);
        return Reflect.apply(real, self, args);
      };
      Reflect.set(holder, name, new Proxy(Reflect.get(holder, name), { apply }));
    }
  };
  for (const holder of [builtIn("fs"), builtIn("fs/promises")]) {
    before(holder, WRITES, onAct);
    before(holder, READS, (_, [path]) => onRead(path));
  }
  before(builtIn("child_process"), /^(exec|execFile|spawn|fork)(Sync)?$/, onAct);
  for (const name of ["http", "https"]) before(builtIn(name), /^(request|get)$/, onAct);
  before(Reflect.get(builtIn("net"), "Socket").prototype, /^connect$/, onAct);
  before(globalThis, /^fetch$/, onAct);
  before(process, /^(kill|chdir)$/, onAct);
  process.exit = (code) => {
    onAct("process.exit", [code]);
    throw new Error("the program exits as it is loaded");
  };
  const silent = (): void => undefined;
  Object.assign(console, { log: silent, info: silent, warn: silent, error: silent, debug: silent, trace: silent });
}
