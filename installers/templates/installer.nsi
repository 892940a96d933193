; windows.py defines VERSION, SOURCE, OUTPUT and SIZE.
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
; Unlike LZMA, this unpacks about as fast as the disk can write.
SetCompressor zlib
Name "Eval Studio"
OutFile "${OUTPUT}"

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\EvalStudio"
!define FILE_TYPE "Software\Classes\EvalStudio.Project"
!define ICON "$INSTDIR\eval-studio.ico"
; pythonw opens no console window.
!define PYTHON "$INSTDIR\python\pythonw.exe"

InstallDir "$LOCALAPPDATA\Programs\Eval Studio"
; An upgrade goes where the earlier version is.
InstallDirRegKey HKCU "${UNINSTALL_KEY}" "InstallLocation"

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh
!define MUI_ICON "${SOURCE}\eval-studio.ico"
!define MUI_UNICON "${SOURCE}\eval-studio.ico"
!define MUI_WELCOMEPAGE_TEXT "This installs Eval Studio for you alone. It needs no administrator."
!define MUI_FINISHPAGE_RUN "${PYTHON}"
!define MUI_FINISHPAGE_RUN_PARAMETERS "-m studio"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Eval Studio will be removed. Your projects, models and settings stay."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse REASON
  MessageBox MB_ICONSTOP "${REASON}" /SD IDOK
  SetErrorLevel 2
  Quit
!macroend

Function .onInit
  ${IfNot} ${RunningX64}
  ${OrIfNot} ${AtLeastWin10}
    !insertmacro Refuse "Eval Studio needs the 64-bit version of Windows 10 or newer."
  ${EndIf}
FunctionEnd

; Only the folders that an installer made are removed, never others beside them.
!macro RemoveProgram
  ${If} ${FileExists} "$INSTDIR\eval-studio.cmd"
    ${Do}
      ; Windows refuses to delete a library that a running program has loaded.
      Delete "$INSTDIR\python\python311.dll"
      ${IfNot} ${FileExists} "$INSTDIR\python\python311.dll"
        ${Break}
      ${EndIf}
      ${If} ${Cmd} `MessageBox MB_RETRYCANCEL "Eval Studio is open. Close it first." /SD IDCANCEL IDCANCEL`
        SetErrorLevel 2
        Quit
      ${EndIf}
    ${Loop}
    RMDir /r "$INSTDIR\python"
    RMDir /r "$INSTDIR\licences"
  ${EndIf}
!macroend

!macro AnnounceFileTypes
  System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)'
!macroend

Section
  ; The uninstaller deletes these two folders, so they must not be the user's own.
  ${IfNot} ${FileExists} "$INSTDIR\eval-studio.cmd"
    ${If} ${FileExists} "$INSTDIR\python"
    ${OrIf} ${FileExists} "$INSTDIR\licences"
      !insertmacro Refuse "$INSTDIR already has a folder called python or licences. Move it, or install elsewhere."
    ${EndIf}
  ${EndIf}
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${SOURCE}\*"
  WriteUninstaller "$INSTDIR\Uninstall.exe"

  SetOutPath "$DOCUMENTS" ; where the shortcut starts
  CreateShortcut "$SMPROGRAMS\Eval Studio.lnk" "${PYTHON}" "-m studio" "${ICON}"

  WriteRegStr HKCU "Software\Classes\.evalstudio" "" "EvalStudio.Project"
  WriteRegStr HKCU "${FILE_TYPE}" "" "Eval Studio project"
  WriteRegStr HKCU "${FILE_TYPE}\DefaultIcon" "" "${ICON}"
  WriteRegStr HKCU "${FILE_TYPE}\shell\open" "FriendlyAppName" "Eval Studio"
  WriteRegStr HKCU "${FILE_TYPE}\shell\open\command" "" '"${PYTHON}" -m studio "%1"'
  !insertmacro AnnounceFileTypes

  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayName" "Eval Studio"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayIcon" "${ICON}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "Publisher" "The Eval Studio authors"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\Uninstall.exe"'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "EstimatedSize" ${SIZE}
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoModify" 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoRepair" 1
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  Delete "$INSTDIR\eval-studio.cmd"
  Delete "${ICON}"
  Delete "$INSTDIR\Uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Eval Studio.lnk"
  DeleteRegKey HKCU "Software\Classes\.evalstudio"
  DeleteRegKey HKCU "${FILE_TYPE}"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  !insertmacro AnnounceFileTypes
SectionEnd
