package io.tenon.connect.core.sink.replay;

import io.tenon.connect.core.sink.config.SinkOptions;

/** The parts of a replaying task that outlive a {@link ReplayRound}. */
record ReplayContext(
    SinkOptions options,
    TopicReader reader,
    DeadLetterIndex deadLetters,
    RecordMapper records,
    ReplayTarget target,
    LogPruner pruner) {}
