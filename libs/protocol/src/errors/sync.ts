import type { ErrorKinds } from './error-kind.js';

export const SYNC_ERRORS = {
  blobs_missing: { status: 409, remedy: 'Upload the listed blobs, then commit again.' },
  pack_too_large: { status: 413, remedy: 'Send smaller packs.' },
  unsupported_version: { status: 422, remedy: 'Upgrade the older of the client and the server.' },
  pack_malformed: {
    status: 422,
    remedy: 'Encode the pack as docs/developing/protocol.md describes.',
  },
  pack_expansion_exceeded: { status: 422, remedy: 'Put fewer bytes in each frame and pack.' },
  blob_digest_mismatch: { status: 422, remedy: 'Hash the file again; it may have changed.' },
  manifest_malformed: {
    status: 422,
    remedy: 'Encode the manifest as docs/developing/protocol.md describes.',
  },
  manifest_too_large: {
    status: 422,
    remedy: 'Sync fewer files, or raise ROOKERY_MAX_MANIFEST_BYTES.',
  },
  unsafe_path: { status: 422, remedy: 'Rename the file, so that its path stays inside the tree.' },
  file_too_large: { status: 422, remedy: 'Move the file out, or raise ROOKERY_MAX_FILE_BYTES.' },
  too_many_files: { status: 422, remedy: 'Move files out, or raise ROOKERY_MAX_TREE_FILES.' },
  records_too_large: { status: 422, remedy: 'Move YAML and JSON files out, or raise the limit.' },
} as const satisfies ErrorKinds;
