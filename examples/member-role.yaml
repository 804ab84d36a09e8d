# See docs/member-role.md. `npm run docs` writes this file, from the reads that a scan makes.
AWSTemplateFormatVersion: '2010-09-09'
Description: The read-only role through which PatchWatch scans this account
Parameters:
  HubAccount:
    Type: String
    Description: The id of the account in which PatchWatch is deployed
    AllowedPattern: ^\d{12}$
    ConstraintDescription: must be the 12 digits of an account id
  TrustedPrincipals:
    Type: CommaDelimitedList
    Description: The ARNs of other IAM roles or users that may assume the role, such as those that run the CLI
    Default: ''
    AllowedPattern: ^(arn:[a-z-]+:iam::\d{12}:(role|user)/[\w+=.@/-]+)?$
    ConstraintDescription: must be ARNs of IAM roles or users, with no wildcard, and never a whole account
  RoleName:
    Type: String
    Description: The name in the setting accountRole, without any path
    Default: PatchWatchRead
    AllowedPattern: ^[\w+=,.@-]{1,64}$
    ConstraintDescription: must be an IAM role's name, with any path given as RolePath
  RolePath:
    Type: String
    Description: The path in the setting accountRole, such as /audit/ for audit/PatchWatchRead
    Default: /
    AllowedPattern: ^/([\w+=,.@-]+/)*$
    ConstraintDescription: must start and end with a slash
Conditions:
  HasPrincipals:
    Fn::Not:
      - Fn::Equals:
          - Fn::Join:
              - ''
              - Ref: TrustedPrincipals
          - ''
Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      RoleName:
        Ref: RoleName
      Path:
        Ref: RolePath
      Description: Lets PatchWatch read EKS clusters and the images of their nodes
      AssumeRolePolicyDocument:
        Version: '2012-10-17'
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal:
              AWS:
                - Fn::Sub: arn:${AWS::Partition}:iam::${HubAccount}:root
            Condition:
              ArnLike:
                aws:PrincipalArn:
                  - Fn::Sub: arn:${AWS::Partition}:iam::${HubAccount}:role/patchwatch/account-scanner/*
          - Fn::If:
              - HasPrincipals
              - Effect: Allow
                Action: sts:AssumeRole
                Principal:
                  AWS:
                    Ref: TrustedPrincipals
              - Ref: AWS::NoValue
      Policies:
        - PolicyName: Scan
          PolicyDocument:
            Version: '2012-10-17'
            Statement:
              - Effect: Allow
                Action:
                  - eks:ListClusters
                  - eks:DescribeClusterVersions
                  - eks:DescribeAddonVersions
                Resource: '*'
              - Effect: Allow
                Action:
                  - eks:DescribeCluster
                  - eks:ListNodegroups
                  - eks:ListAddons
                  - eks:ListFargateProfiles
                  - eks:ListInsights
                  - eks:DescribeInsight
                  - eks:ListUpdates
                  - eks:DescribeUpdate
                Resource:
                  Fn::Sub: arn:${AWS::Partition}:eks:*:${AWS::AccountId}:cluster/*
              - Effect: Allow
                Action:
                  - eks:DescribeNodegroup
                  - eks:ListUpdates
                  - eks:DescribeUpdate
                Resource:
                  Fn::Sub: arn:${AWS::Partition}:eks:*:${AWS::AccountId}:nodegroup/*
              - Effect: Allow
                Action:
                  - eks:DescribeAddon
                Resource:
                  Fn::Sub: arn:${AWS::Partition}:eks:*:${AWS::AccountId}:addon/*
              - Effect: Allow
                Action:
                  - ec2:DescribeImages
                  - ec2:DescribeInstanceImageMetadata
                  - ec2:DescribeInstances
                  - ec2:DescribeInstanceTypes
                  - ec2:DescribeLaunchTemplateVersions
                  - ec2:DescribeRegions
                  - ec2:DescribeSubnets
                Resource: '*'
              - Effect: Allow
                Action:
                  - servicequotas:GetServiceQuota
                Resource: '*'
              - Effect: Allow
                Action:
                  - ssm:GetParameters
                Resource:
                  Fn::Sub: arn:${AWS::Partition}:ssm:*::parameter/aws/service/*
