import { NoSuchKey, S3ServiceException } from '@aws-sdk/client-s3';
import { expect, it } from 'vitest';
import { AppError } from '#protocol';
import { isOutage } from './outages.ts';

const answer = (name) => new S3ServiceException({ name, $fault: 'client', $metadata: {} });

it.each([
  ['a refused connection', new Error('connect ECONNREFUSED'), true],
  ['a busy store', answer('SlowDown'), true],
  ['a lost pack', new NoSuchKey({ message: '', $metadata: {} }), false],
  ['a pack that is cut short', answer('InvalidRange'), false],
])('knows whether %s is worth waiting out', (_, cause, expected) => {
  expect(isOutage(new AppError('unavailable', '', { cause }))).toBe(expected);
});
