import { join } from 'node:path';
import { defaultClientConditions, defineConfig } from 'vite';

const LIBS = join(import.meta.dirname, '../../libs/');

export default defineConfig({
  // Files find each other by relative addresses, since the server may be under any path.
  base: './',
  resolve: { conditions: ['source', ...defaultClientConditions] },
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    license: { fileName: 'licenses.md' },
    reportCompressedSize: false,
    assetsInlineLimit: 0,
    // The first with light-dark(). Its rewriting for older ones does not follow the theme switch.
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
    modulePreload: { polyfill: false },
    // A test reads it, to hold each page's script under its limit.
    manifest: true,
    rolldownOptions: {
      // A page takes from the shared libraries only the files that it uses.
      treeshake: { moduleSideEffects: (id) => (id.startsWith(LIBS) ? false : undefined) },
      // Every file of the component library says "use client", which means nothing here.
      onLog: (level, log, report) => log.code === 'MODULE_LEVEL_DIRECTIVE' || report(level, log),
    },
  },
});
