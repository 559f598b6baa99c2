import { Get } from '@nestjs/common';
import { Public } from '#identity';
import { ApiController, Responds } from '#platform';
import { ATTESTATION_KEYS_PATH, AttestationKeySet } from '#protocol';
import { SigningKeys } from './signing-keys.js';

@ApiController('Gate')
export class KeysController {
  constructor(private readonly keys: SigningKeys) {}

  @Get(ATTESTATION_KEYS_PATH)
  @Public()
  @Responds('The public keys that verify attestations, the signing one first', AttestationKeySet)
  publish(): Promise<AttestationKeySet> {
    return this.keys.publish();
  }
}
