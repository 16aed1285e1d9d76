import { expect, test } from 'vitest';
import { BUILT_IN, joinApiVersion, knownKind, pluralOf, resourceId } from './kinds.ts';

test.each([
  ['po', 'Pod'],
  ['projects', 'Namespace'],
  ['ingresses', 'Ingress'],
  ['deployments.v1.apps', 'Deployment'],
  ['bmh', 'BareMetalHost'],
  ['services.serving.knative.dev', undefined],
  ['image', undefined],
])('in a text, %s is the kind %s', (name, kind) => {
  expect(knownKind(name)).toBe(kind);
});

test.each([
  ['NetworkPolicy', 'networkpolicies'],
  ['Gateway', 'gateways'],
  ['IngressClass', 'ingressclasses'],
  ['Elasticsearch', 'elasticsearches'],
  ['Endpoints', 'endpoints'],
])('the plural of %s is %s', (kind, plural) => {
  expect(pluralOf(kind)).toBe(plural);
});

test("browsing assumes no add-on's kind, and prefers Kubernetes' Ingress to OpenShift's", () => {
  expect(BUILT_IN.map(resourceId).filter((id) => /^(?:gateways|images)\./.test(id))).toEqual([
    'images.config.openshift.io',
  ]);
  expect(BUILT_IN.filter(({ kind }) => kind === 'Ingress').map(joinApiVersion)).toEqual([
    'networking.k8s.io/v1',
    'config.openshift.io/v1',
  ]);
});
