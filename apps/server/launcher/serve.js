// Sets up what is missing, and runs the server.
import { handOver } from './hand-over.js';
import { COMPILE_CACHE, SERVER_MAIN } from './paths.js';
import { prepare } from './prepare.js';
import { IS_NODE_TOO_OLD } from './toolchain.js';

const PARENT_CHECK_MS = 250;

// npm cannot pass on a SIGKILL, so its death has to be noticed.
const parent = process.ppid;
if (process.env.npm_lifecycle_event === 'start') {
  setInterval(() => process.ppid === parent || process.exit(1), PARENT_CHECK_MS).unref();
}

const args = process.argv.slice(2);
const runsServices = args[0] === 'up' || (args[0] === 'restore' && !process.env.DATABASE_URL);
const env = await prepare({
  withServices: runsServices || IS_NODE_TOO_OLD,
});

// Left to their defaults, V8 and glibc keep some 200 MB of spent buffers during a large transfer.
const tuned = {
  NODE_COMPILE_CACHE: COMPILE_CACHE,
  MALLOC_MMAP_THRESHOLD_: '400000',
  ...env,
  NODE_OPTIONS: `--max-semi-space-size=8 ${env.NODE_OPTIONS ?? ''}`,
};

// The channel closes when this process dies, however it dies, and the server then stops.
handOver('node', [SERVER_MAIN, ...args], {
  env: tuned,
  stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
});
