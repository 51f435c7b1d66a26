// What the machine can do to a run. The first two give the `env` of a run in a sandbox.

const preloading = (box, name, script) => ({NODE_OPTIONS: `--require ${box.write(`${name}.cjs`, script)}`});

/** The process signals itself just before it calls this function of `node:fs` with such a path, for the `nth` time. */
export const signalAt = (box, signal, call, path, nth = 1) =>
  preloading(
    box,
    'signal',
    `const fs = require('node:fs');
    const real = fs.${call};
    let count = 0;
    fs.${call} = (...args) => {
      if (args.some((arg) => String(arg).endsWith(${JSON.stringify(path)})) && ++count === ${nth})
        process.kill(process.pid, '${signal}');
      return real(...args);
    };`,
  );

/** The process's clock is this many days ahead. */
export const shiftedClock = (box, days) =>
  preloading(
    box,
    'clock',
    `const Real = Date;
    const now = () => Real.now() + ${days} * 86400000;
    globalThis.Date = new Proxy(Real, {
      construct: (_, args, target) => Reflect.construct(Real, args.length > 0 ? args : [now()], target),
      get: (_, key) => (key === 'now' ? now : Real[key]),
    });`,
  );

/** A path whose last parts are in Latin-1, which is not valid UTF-8. Only Linux has such files. */
export const latin1Path = (folder, name) => Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(name, 'latin1')]);
