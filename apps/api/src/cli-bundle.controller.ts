import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Get, StreamableFile } from '@nestjs/common';
import { Public } from '#identity';
import { ApiController, PACKAGE_ROOT, RespondsWithBytes } from '#platform';
import { sha256 } from '#protocol/node';

const BUNDLE = 'rookery.mjs';

interface Bundle {
  bytes: Buffer;
  digest: string;
}

@ApiController('Server', 'v1/cli')
export class CliBundleController {
  /** Read once, so that the checksum is of the bytes served even if the file is rebuilt. */
  private bundle: Bundle | undefined;

  @Get(BUNDLE)
  @Public()
  @RespondsWithBytes("This server's CLI, as one file that needs only Node", 'text/javascript')
  async download(): Promise<StreamableFile> {
    const { bytes } = await this.read();
    const disposition = `attachment; filename="${BUNDLE}"`;
    return new StreamableFile(bytes, { type: 'text/javascript; charset=utf-8', disposition });
  }

  @Get(`${BUNDLE}.sha256`)
  @Public()
  @RespondsWithBytes("The CLI's checksum, as `sha256sum --check` reads it", 'text/plain')
  async checksum(): Promise<string> {
    return `${(await this.read()).digest}  ${BUNDLE}\n`;
  }

  private async read(): Promise<Bundle> {
    if (this.bundle) return this.bundle;
    const bytes = await readFile(join(PACKAGE_ROOT, 'dist', BUNDLE));
    return (this.bundle ??= { bytes, digest: sha256(bytes) });
  }
}
