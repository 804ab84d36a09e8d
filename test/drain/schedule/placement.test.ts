import { placementOf } from '../../../lib/drain/kube/placement';
import { quantity } from '../../../lib/drain/kube/quantity';

test.each([
  ['cpu', '250m', 250],
  ['cpu', '1.1', 1100],
  ['cpu', 2, 2000],
  ['cpu', '.5', 500],
  ['cpu', '+1.', 1000],
  ['cpu', '100u', 1],
  ['cpu', '1500000000n', 1500],
  ['memory', '1.5Gi', 1.5 * 2 ** 30],
  ['memory', '129M', 129e6],
  ['memory', '129e6', 129e6],
  ['memory', '1E3', 1000],
  ['memory', '1E', 1e18],
  ['memory', '2k', 2000],
  ['memory', '1288490188800m', 1288490189],
])('%s of %s is read as %d', (resource, written, amount) => {
  expect(quantity(resource, written)).toBe(amount);
});

test.each(['', 'lots', '1GB', '1K', '-1', '1e'])('"%s" is no quantity', (written) => {
  expect(() => quantity('memory', written)).toThrow('a quantity such as 250m or 2Gi');
});

const container = (cpu: string, more = {}) => ({ resources: { requests: { cpu } }, ...more });
const sidecar = (cpu: string) => container(cpu, { restartPolicy: 'Always' });
const containers = [container('100m'), container('200m')];

test.each([
  ['its containers together', {}, 300],
  ['its largest init container, if that is more', { initContainers: [container('1'), container('400m')] }, 1000],
  ['its sidecars too', { initContainers: [sidecar('50m')] }, 350],
  [
    'an init container with the sidecars before it',
    { initContainers: [sidecar('50m'), container('1'), sidecar('70m')] },
    1050,
  ],
  [
    'what the pod itself requests, with the overhead',
    { resources: { requests: { cpu: '2' } }, overhead: { cpu: '10m' } },
    2010,
  ],
  ['the limit, where there is no request', { containers: [{ resources: { limits: { cpu: '3' } } }] }, 3000],
])('a pod needs %s', (_, spec, cpu) => {
  expect(placementOf({ spec: { containers, ...spec } }).requests.get('cpu')).toBe(cpu);
});
