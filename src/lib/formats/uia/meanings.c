#include "formats/uia/meanings.h"

#include "array.h"

#include <string.h>
#include <traceloom/element.h>

/* clang-format off */
#define SPAN(begin, end, flags, name, key) \
    {begin, name, key, TL_UIA_BEGIN, flags, 0}, {end, name, key, TL_UIA_END, flags, 0}
#define BENCHMARKS(of) \
    SPAN(of ".start", of ".stop", 0, "%$S", of "%x"), \
    SPAN(of ".startInstance", of ".stopInstance", 0, "%$S", of "%_ %x"), \
    SPAN(of ".startInstanceWithAdrs", of ".stopInstanceWithAdrs", 0, "%$S", of "%_ %x %x"), \
    SPAN(of ".startInstanceWithStr", of ".stopInstanceWithStr", 0, "%$S", of "%_ %x=%s")
#define SWITCH(event, name, key, value) {event, name, key, TL_UIA_SWITCH, TL_NOTE_TASK, value}
#define COUNTER(event, action, name, value) {event, name, NULL, action, 0, value}
/* clang-format on */

static const tl_uia_meaning meanings[] = {
    BENCHMARKS("UIABenchmark"),
    BENCHMARKS("UIARoundtrip"),
    SPAN("Log.L_start", "Log.L_stop", 0, "%$S", "Log%x"),
    SPAN("Log.L_startInstance", "Log.L_stopInstance", 0, "%$S", "Log%_ %x"),
    SPAN("UIAProfile.enterFunctionAdrs", "UIAProfile.exitFunctionAdrs", 0, "%_%$A", "call %x %x"),
    SPAN("UIAProfile.enterFunctionName", "UIAProfile.exitFunctionName", 0, "%_%s", "call %x=%s"),
    SPAN("UIAHWICtx.start", "UIAHWICtx.stop", TL_NOTE_INTERRUPT, "%_hwi %u", "HWI %_%x"),
    SPAN("UIASWICtx.start", "UIASWICtx.stop", TL_NOTE_INTERRUPT, "%_swi %u", "SWI %_%x"),
    SPAN("Hwi.LM_begin", "Hwi.LD_end", TL_NOTE_INTERRUPT, "%_hwi %$A", "hwi %x"),
    SPAN("Swi.LM_begin", "Swi.LD_end", TL_NOTE_INTERRUPT, "%_swi %$A", "swi %x"),
    SWITCH("Task.LM_switch", "%_%_%_task %$A", "task %x", 2),
    SWITCH("UIAThreadCtx.ctxChg", "%_%_%_%$S", "%_%_task %x", 4),
    SWITCH("UIAThreadCtx.ctxChgWithFunc", "%_%_%_%_%_%_task %$A", "%_%_task %x", 4),
    COUNTER("UIAEvt.intWithKey", TL_UIA_SIGNED, "%_%_%_%$S", 0),
    COUNTER("traceloom.count", TL_UIA_UNSIGNED, "%_%$S", 0),
    COUNTER("UIAStatistic.cpuLoad", TL_UIA_UNSIGNED, "CPU cycles", 0),
    COUNTER("UIAStatistic.cpuLoadByInstance", TL_UIA_UNSIGNED, "CPU cycles of %s %u", 2),
    COUNTER("UIAStatistic.bytesProcessed", TL_UIA_UNSIGNED, "bytes of %s", 1),
    COUNTER("UIAStatistic.wordsProcessed", TL_UIA_UNSIGNED, "words of %s", 1),
    COUNTER("UIAStatistic.bytesProcessedByInstance", TL_UIA_UNSIGNED, "%_%_bytes of 0x%x", 3),
    COUNTER("UIAStatistic.wordsProcessedByInstance", TL_UIA_UNSIGNED, "%_%_words of 0x%x", 3),
    COUNTER("UIAStatistic.freeBytes", TL_UIA_UNSIGNED, "%_%_free bytes of heap 0x%x", 3),
    COUNTER("Load.LS_cpuLoad", TL_UIA_UNSIGNED, "CPU load %%", 0),
    COUNTER("Load.LS_hwiLoad", TL_UIA_SHARE, "hwi load %%", 0),
    COUNTER("Load.LS_swiLoad", TL_UIA_SHARE, "swi load %%", 0),
    COUNTER("Load.LS_taskLoad", TL_UIA_SHARE, "load %% of task 0x%x%_%_ %$A", 1),
    {"UIASync.syncPoint", .action = TL_UIA_SYNC},
    {"UIASync.syncPointAfterHalt", .action = TL_UIA_SYNC},
    {"UIASync.globalTimerFreq", .action = TL_UIA_GLOBAL_RATE},
    {"UIASnapshot.stringOnHeap", .action = TL_UIA_TEXT_SNAPSHOT},
    {"UIASnapshot.nameOfReference", .action = TL_UIA_TEXT_SNAPSHOT},
};

static int plain(char letter)
{
    return letter == '_' ? '.' : letter;
}

const tl_uia_meaning *tl_uia_meaning_of(const char *event, size_t length)
{
    for (const tl_uia_meaning *meaning = meanings; meaning < meanings + TL_COUNT(meanings);
         meaning++) {
        size_t left = strlen(meaning->event);
        size_t at = length;
        for (; left && at && plain(meaning->event[left - 1]) == plain(event[at - 1]); left--)
            at--;
        if (!left && (!at || plain(event[at - 1]) == '.'))
            return meaning;
    }
    return NULL;
}
