; Installs for one user, and needs no administrator. The build defines VERSION, FILES, ICON and OUTPUT.
Target amd64-unicode
Name Virial
OutFile "${OUTPUT}"
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma

!define KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Virial"
InstallDir "$LOCALAPPDATA\Programs\Virial"

!include MUI2.nsh
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\virial.exe"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

Section
  SetOutPath "$INSTDIR"
  File /r "${FILES}/*"
  WriteUninstaller "$INSTDIR\uninstall.exe"

  ; The shortcuts start in this folder, and so films are saved there.
  SetOutPath "$DOCUMENTS\Virial"
  CreateShortcut "$SMPROGRAMS\Virial.lnk" "$INSTDIR\virial.exe"
  CreateShortcut "$SMPROGRAMS\Virial terminal.lnk" "$SYSDIR\cmd.exe" '/k set "PATH=$INSTDIR;%PATH%"' "$INSTDIR\virial.exe"

  WriteRegStr HKCU "${KEY}" DisplayName Virial
  WriteRegStr HKCU "${KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${KEY}" DisplayIcon "$INSTDIR\virial.exe"
  WriteRegStr HKCU "${KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${KEY}" NoModify 1
  WriteRegDWORD HKCU "${KEY}" NoRepair 1
SectionEnd

; Settings, scenes, films and whatever else the user has put here stay.
Section Uninstall
  Delete "$SMPROGRAMS\Virial.lnk"
  Delete "$SMPROGRAMS\Virial terminal.lnk"
  !include "${FILES}.removal"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  RMDir "$DOCUMENTS\Virial"
  DeleteRegKey HKCU "${KEY}"
SectionEnd
