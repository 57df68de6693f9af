// Some distributions build libxml2 with ICU as a last resort after its own decoders and iconv. Linked
// statically, that adds 31 MB of tables to an initrd. These definitions say "no such converter" instead.
#include <libxml/xmlversion.h>

#ifdef LIBXML_ICU_ENABLED
#include <unicode/ucnv.h>

UConverter* ucnv_open(const char*, UErrorCode* status) {
    *status = U_FILE_ACCESS_ERROR;
    return nullptr;
}

// Without a converter, libxml2 never reaches the rest.
void ucnv_close(UConverter*) {}
void ucnv_setToUCallBack(UConverter*, UConverterToUCallback, const void*, UConverterToUCallback*,
                         const void**, UErrorCode*) {}
void ucnv_setFromUCallBack(UConverter*, UConverterFromUCallback, const void*, UConverterFromUCallback*,
                           const void**, UErrorCode*) {}
void ucnv_convertEx(UConverter*, UConverter*, char**, const char*, const char**, const char*, UChar*, UChar**,
                    UChar**, const UChar*, UBool, UBool, UErrorCode*) {}
void UCNV_TO_U_CALLBACK_STOP(const void*, UConverterToUnicodeArgs*, const char*, int32_t,
                             UConverterCallbackReason, UErrorCode*) {}
void UCNV_FROM_U_CALLBACK_STOP(const void*, UConverterFromUnicodeArgs*, const UChar*, int32_t, UChar32,
                               UConverterCallbackReason, UErrorCode*) {}
#endif
