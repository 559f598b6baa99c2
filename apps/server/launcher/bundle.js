import { cpSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { CLI_BUNDLE, CLI_SCRIPT, DIST, ROOT, SERVER_MAIN } from './paths.js';

/** The CommonJS packages in a bundle expect a `require`. */
const BANNER =
  "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);";

const SCRIPT_BANNER =
  "'use strict'; const __bundleUrl = require('node:url').pathToFileURL(__filename).href;";

/** What the page of the API reference loads. */
const SWAGGER_UI = 'node_modules/swagger-ui-dist';
const SWAGGER_FILES = [
  'favicon-16x16.png',
  'favicon-32x32.png',
  'swagger-ui-bundle.js',
  'swagger-ui-bundle.js.LICENSE.txt',
  'swagger-ui-standalone-preset.js',
  'swagger-ui-standalone-preset.js.LICENSE.txt',
  'swagger-ui.css',
];

/** Nest loads these only if they are used, and they are not installed. */
const NOT_BUNDLED = [
  '@fastify/multipart',
  '@fastify/view',
  '@nestjs/microservices',
  '@nestjs/platform-express',
  '@nestjs/websockets',
  'class-transformer',
  'class-validator',
];

/**
 * Builds the CLI as one file that needs nothing but Node 20, twice: as the module that the server
 * hands out, and as CommonJS, which the launcher can cache.
 * @returns {string[]} the files that went into it
 */
export function bundleCli() {
  const { outputFiles, metafile } = bundle({
    entryPoints: ['apps/cli/src/main.ts'],
    write: false,
    minify: true,
    target: 'node20',
    conditions: ['source'],
    format: 'iife',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__bundleUrl' },
  });
  const code = outputFiles.map(({ text }) => text).join('');
  writeWhole(CLI_BUNDLE, `${BANNER} const __bundleUrl = import.meta.url;\n${code}`);
  writeWhole(CLI_SCRIPT, `${SCRIPT_BANNER}\n${code}`);
  return Object.keys(metafile.inputs);
}

/**
 * Builds the server into a folder that needs no package. Loading 2,500 modules one by one would also
 * be most of a start.
 * @returns {string[]} the files that went into it
 */
export function bundleServer() {
  const { metafile } = bundle({
    entryPoints: [
      `${DIST}/apps/server/src/main.js`,
      `${DIST}/libs/judging/src/work/pattern-thread.js`,
      `${DIST}/libs/receipts/src/verify/grading-thread.js`,
    ],
    outdir: dirname(SERVER_MAIN),
    entryNames: '[name]',
    format: 'esm',
    banner: { js: BANNER },
    define: { __dirname: 'import.meta.dirname' },
    // Nest and Swagger go by the names of classes.
    keepNames: true,
    // The source stays in memory for as long as the process runs.
    minifyWhitespace: true,
    lineLimit: 200,
    legalComments: 'external',
    external: NOT_BUNDLED,
  });
  for (const name of SWAGGER_FILES) {
    cpSync(join(ROOT, SWAGGER_UI, name), join(dirname(SERVER_MAIN), 'swagger-ui', name));
  }
  return [...Object.keys(metafile.inputs), ...SWAGGER_FILES.map((name) => `${SWAGGER_UI}/${name}`)];
}

/**
 * @param {string} file
 * @param {string} text
 */
function writeWhole(file, text) {
  writeFileSync(`${file}.part`, text);
  renameSync(`${file}.part`, file);
}

/**
 * @typedef {{ outputFiles: { text: string }[], metafile: { inputs: object } }} Built
 * @param {object} options
 * @returns {Built}
 */
function bundle(options) {
  /** @type {{ buildSync(options: object): Built }} */
  const esbuild = createRequire(import.meta.url)('esbuild');
  return esbuild.buildSync({
    absWorkingDir: ROOT,
    bundle: true,
    platform: 'node',
    metafile: true,
    logLevel: 'error',
    ...options,
  });
}
