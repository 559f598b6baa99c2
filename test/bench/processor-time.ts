// Where a benchmark's time goes, from Linux's own counts.
import { readdirSync, readFileSync } from 'node:fs';
import { processesOf } from '../support/instance.ts';

const MS_PER_TICK = 10;

function readStat(pid) {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
    const [own, ended] = [11, 13].map((at) => Number(fields[at]) + Number(fields[at + 1]));
    return [{ pid: Number(pid), parent: Number(fields[1]), own, ended }];
  } catch {
    return [];
  }
}

function readTicks(instance) {
  const all = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap(readStat);
  const withChildren = ({ pid }) =>
    all
      .filter((stat) => stat.pid === pid || stat.parent === pid)
      .reduce((sum, { own, ended }) => sum + own + ended, 0);
  const [{ own, ended }] = readStat(process.pid);
  const services = Object.values(processesOf(instance));
  return {
    client: own + ended,
    ...Object.fromEntries(services.map((service) => [service.name, withChildren(service)])),
  };
}

/** Starts counting. The function that it returns gives each process's milliseconds since. */
export function countMilliseconds(instance) {
  const before = readTicks(instance);
  return () =>
    Object.entries(readTicks(instance)).map(([name, ticks]) => [
      name,
      (ticks - before[name]) * MS_PER_TICK,
    ]);
}

export function describeMilliseconds(used, units = 1) {
  return used
    .filter(([, ms]) => ms / units >= 0.05)
    .map(([name, ms]) => `${name} ${(ms / units).toFixed(units === 1 ? 0 : 1)} ms`)
    .join(', ');
}

/** Starts counting. The function that it returns describes the time used since, per unit of work. */
export function countProcessorTime(instance) {
  const used = countMilliseconds(instance);
  return (units) => describeMilliseconds(used(), units);
}

/** Starts counting one process's time, or that of the `client` and all that it started. */
export function processorSeconds(instance, name) {
  const used = countMilliseconds(instance);
  return () => Object.fromEntries(used())[name] / 1000;
}
