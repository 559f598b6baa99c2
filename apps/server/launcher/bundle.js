import { renameSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { DIST, ROOT, SERVER_MAIN } from './paths.js';

/** The CommonJS packages in a bundle expect a `require`. */
const BANNER =
  "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);";

const NOT_BUNDLED = [
  // It serves files from its own folder.
  'swagger-ui-dist',
  // Nest loads these only if they are used, and they are not installed.
  '@fastify/multipart',
  '@fastify/view',
  '@nestjs/microservices',
  '@nestjs/platform-express',
  '@nestjs/websockets',
  'class-transformer',
  'class-validator',
];

/**
 * Builds the CLI as one file that needs nothing but Node 20. It appears whole or not at all.
 * Only its first line is module syntax, so that `runBundle` can run the rest as a script.
 * @param {string} file
 */
export function bundleCli(file) {
  const draft = `${file}.${process.pid}`;
  bundle({
    entryPoints: ['apps/cli/src/main.ts'],
    outfile: draft,
    minify: true,
    target: 'node20',
    conditions: ['source'],
    format: 'iife',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__bundleUrl' },
    banner: { js: `${BANNER} const __bundleUrl = import.meta.url;` },
  });
  renameSync(draft, file);
}

/** From the compiled files: loading 2,500 modules one by one would be most of a start. */
export function bundleServer() {
  bundle({
    entryPoints: [
      `${DIST}/apps/server/src/main.js`,
      `${DIST}/libs/judging/src/work/pattern-thread.js`,
      `${DIST}/libs/receipts/src/verify/grading-thread.js`,
    ],
    outdir: dirname(SERVER_MAIN),
    entryNames: '[name]',
    define: { __dirname: 'import.meta.dirname' },
    // Nest and Swagger go by the names of classes.
    keepNames: true,
    // The source stays in memory for as long as the process runs.
    minifyWhitespace: true,
    lineLimit: 200,
    legalComments: 'external',
    external: NOT_BUNDLED,
  });
}

/** @param {object} options */
function bundle(options) {
  /** @type {{ buildSync(options: object): void }} */
  const esbuild = createRequire(import.meta.url)('esbuild');
  esbuild.buildSync({
    absWorkingDir: ROOT,
    bundle: true,
    platform: 'node',
    format: 'esm',
    banner: { js: BANNER },
    logLevel: 'error',
    ...options,
  });
}
