import { expect, test } from 'vitest';
import { aPaste } from '../../../test/support/cluster.ts';

const ID = 'storage/several-default-classes';
const TABLE = [
  'NAME             PROVISIONER   AGE',
  'fast (default)   a.csi.test    9d',
  'slow (default)   a.csi.test    9d',
];

test.each([
  ['persistentvolumeclaim/data created', 'benign'],
  ['Error from server (Forbidden): Internal error occurred: 2 default StorageClasses were found', 'cause'],
])('with %s it is %s', async (answer, role) => {
  expect((await aPaste(...TABLE, '$ kubectl apply -f claim.yaml', answer).analyze()).only(ID).role).toBe(role);
});
