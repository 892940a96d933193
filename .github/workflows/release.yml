# Builds the three installers, each on its own system, installs them and uses them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  models:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
      - run: |
          uv venv --seed --python 3.11
          uv pip install --torch-backend cpu -c constraints.txt .
          .venv/bin/python -m tests.installers.fetch_models models
      - uses: actions/upload-artifact@v4
        with: {name: models, path: models, retention-days: 1}

  installer:
    needs: models
    strategy:
      fail-fast: false
      matrix:
        include:
          - {system: linux, runner: ubuntu-24.04}
          - {system: windows, runner: windows-2025}
          - {system: macos, runner: macos-15}
    runs-on: ${{ matrix.runner }}
    env:
      HAS_WINDOWS_KEY: ${{ secrets.WINDOWS_CERTIFICATE != '' }}
      HAS_MACOS_KEY: ${{ secrets.MACOS_CERTIFICATE != '' }}
      HAS_APPLE_ID: ${{ secrets.APPLE_ID != '' }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: {python-version: "3.11"}
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/download-artifact@v4
        with: {name: models, path: models}

      - if: matrix.system == 'macos' && env.HAS_MACOS_KEY == 'true'
        uses: apple-actions/import-codesign-certs@v5
        with:
          p12-file-base64: ${{ secrets.MACOS_CERTIFICATE }}
          p12-password: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}

      - name: Build
        run: python start.py package ${{ matrix.system }}
        env:
          MACOS_SIGNING_IDENTITY: ${{ secrets.MACOS_SIGNING_IDENTITY }}

      - name: Notarise
        if: matrix.system == 'macos' && env.HAS_MACOS_KEY == 'true' && env.HAS_APPLE_ID == 'true'
        env:
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
          APPLE_TEAM: ${{ secrets.APPLE_TEAM }}
        run: |
          xcrun notarytool submit dist/*.dmg --wait \
            --apple-id "$APPLE_ID" --password "$APPLE_PASSWORD" --team-id "$APPLE_TEAM"
          xcrun stapler staple dist/*.dmg

      - name: Sign
        if: matrix.system == 'windows' && env.HAS_WINDOWS_KEY == 'true'
        shell: pwsh
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
          TIMESTAMP_SERVER: ${{ vars.WINDOWS_TIMESTAMP_SERVER }}
        run: |
          $bytes = [Convert]::FromBase64String($env:CERTIFICATE)
          $key = [Security.Cryptography.X509Certificates.X509Certificate2]::new($bytes, $env:PASSWORD)
          $signed = Set-AuthenticodeSignature (Get-Item dist/*.exe) $key -HashAlgorithm SHA256 `
            -TimestampServer $env:TIMESTAMP_SERVER
          if ($signed.Status -ne 'Valid') { throw $signed.StatusMessage }

      - uses: actions/upload-artifact@v4
        with:
          name: installer-${{ matrix.system }}
          path: dist/*
          compression-level: 0

      - name: Use it on Linux
        if: matrix.system == 'linux'
        run: |
          sudo apt-get -qq update
          sudo apt-get -qq install -y xvfb ./dist/*.deb
          xvfb-run -a /opt/eval-studio/python/bin/python3.11 tests/installers/accept.py \
            /usr/bin/eval-studio models "$RUNNER_TEMP"

      - name: Use it on Windows
        if: matrix.system == 'windows'
        shell: pwsh
        run: |
          $setup = Start-Process (Get-Item dist/*.exe) /S -Wait -PassThru
          if ($setup.ExitCode) { throw "The installer ended with status $($setup.ExitCode)." }
          New-SmbShare -Name studio -Path (mkdir "$env:RUNNER_TEMP\share") -FullAccess $env:USERNAME
          $env:NETWORK_SHARE = '\\localhost\studio'
          $app = "$env:LOCALAPPDATA\Programs\Eval Studio"
          & "$app\python\python.exe" tests/installers/accept.py "$app\eval-studio.cmd" models $env:RUNNER_TEMP

      - name: Use it on macOS
        if: matrix.system == 'macos'
        run: |
          hdiutil attach -mountpoint /Volumes/studio dist/*.dmg
          cp -R "/Volumes/studio/Eval Studio.app" /Applications
          app="/Applications/Eval Studio.app/Contents"
          if [ "$HAS_MACOS_KEY" = true ]; then codesign --verify --deep --strict "$app/.."; fi
          open --wait-apps --stdout "$RUNNER_TEMP/version" "$app/.." --args --version
          test -s "$RUNNER_TEMP/version"
          # torch chooses the GPU, which these runners offer but are reported unable to use.
          "$app/Resources/python/bin/python3.11" tests/installers/accept.py \
            "$app/MacOS/eval-studio" models "$RUNNER_TEMP" \
            --except a_transformers_model_answers bertscore_and_the_other_metrics_are_computed

  draft:
    if: github.ref_type == 'tag'
    needs: installer
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: {pattern: installer-*, merge-multiple: true, path: dist}
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
