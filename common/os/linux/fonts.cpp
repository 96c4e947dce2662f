#include "common/os/fonts.hpp"

#include <fontconfig/fontconfig.h>

#include "common/owner.hpp"

namespace virial::os {

std::vector<FontFile> fonts_for(char32_t letter) {
  const Owner<FcCharSet, FcCharSetDestroy> letters(FcCharSetCreate());
  FcCharSetAddChar(letters.get(), letter);
  const Owner<FcPattern, FcPatternDestroy> wanted(
      FcNameParse(reinterpret_cast<const FcChar8*>("sans-serif:color=false:outline=true")));
  FcPatternAddCharSet(wanted.get(), FC_CHARSET, letters.get());
  FcConfigSubstitute(nullptr, wanted.get(), FcMatchPattern);
  FcDefaultSubstitute(wanted.get());
  FcResult result{};
  const Owner<FcPattern, FcPatternDestroy> match(FcFontMatch(nullptr, wanted.get(), &result));
  FcChar8* file = nullptr;
  int index = 0;
  if (!match || FcPatternGetString(match.get(), FC_FILE, 0, &file) != FcResultMatch) return {};
  FcPatternGetInteger(match.get(), FC_INDEX, 0, &index);
  return {{reinterpret_cast<const char*>(file), index}};
}

}  // namespace virial::os
