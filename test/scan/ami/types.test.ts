import { AMITypes } from '@aws-sdk/client-eks';
import { AMI_TYPES, CUSTOM, identifyImage, lineOf, releaseInParameter } from '../../../lib/scan/ami/types';

test('the table has every AMI type that the SDK has, and no other', () => {
  expect([...AMI_TYPES, CUSTOM].sort()).toEqual(Object.values(AMITypes).sort());
});

test.each(['CUSTOM', 'AL2027_x86_64', 'constructor'])('%s has no image line', (amiType) => {
  expect(lineOf({ amiType, kubernetesVersion: '1.35' })).toBeUndefined();
});

test.each([
  ['amazon-eks-node-1.32-v20251209', 'AL2_x86_64', '1.32', '20251209'],
  ['amazon-eks-gpu-node-1.32-v20251209', 'AL2_x86_64_GPU', '1.32', '20251209'],
  ['amazon-eks-arm64-node-1.32-v20251209', 'AL2_ARM_64', '1.32', '20251209'],
  ['amazon-eks-node-al2023-arm64-standard-1.36-v20260714', 'AL2023_ARM_64_STANDARD', '1.36', '20260714'],
  ['amazon-eks-node-al2023-x86_64-nvidia-560-1.31-v20241011', 'AL2023_x86_64_NVIDIA', '1.31', '20241011'],
  ['bottlerocket-aws-k8s-1.31-x86_64-v1.42.0-5ed15786', 'BOTTLEROCKET_x86_64', '1.31', '1.42.0'],
  ['bottlerocket-aws-k8s-1.31-nvidia-aarch64-v1.42.0-5ed15786', 'BOTTLEROCKET_ARM_64_NVIDIA', '1.31', '1.42.0'],
  ['Windows_Server-2022-English-Full-EKS_Optimized-1.31-2024.11.12', 'WINDOWS_FULL_2022_x86_64', '1.31', '2024.11.12'],
])('%s is named like %s', (name, amiType, kubernetesVersion, label) => {
  expect(identifyImage(name)).toMatchObject({ line: { amiType, kubernetesVersion }, release: { label } });
});

test.each(['', 'acme-1.35-v20260714', 'amazon-eks-node-1.32-v20251209-hardened', 'amazon-eks-node-1.32-v20259999'])(
  '"%s" is not named like an AWS image',
  (name) => expect(identifyImage(name)).toBeUndefined(),
);

test.each([
  ['{"release_version":"1.35-2026.01.22"}', '2026-01-22'],
  ['{"release_version":"1.35-2026-01-22"}', '2026-01-22'],
  ['{"image_name":"Windows_Server-2025-English-Core-EKS_Optimized-1.35-2026.01.22"}', '2026-01-22'],
  ['{"image_id":"ami-0123"}', undefined],
  ['{"release_version":', undefined],
  ['ami-0123', undefined],
])('the Windows parameter value %s is dated %s', (value, date) => {
  const line = lineOf({ amiType: 'WINDOWS_CORE_2025_x86_64', kubernetesVersion: '1.35' })!;
  expect(releaseInParameter(line, value)?.date).toBe(date);
});
