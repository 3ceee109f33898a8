package io.tenon.connect.jdbc;

import io.tenon.connect.core.source.Handover;
import io.tenon.connect.core.source.HandoverTask;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.jdbc.source.SourceLoop;
import io.tenon.connect.jdbc.source.config.SourceOptions;
import io.tenon.connect.jdbc.source.plan.SourceEnvironment;
import java.util.Map;

/** A task of {@link JdbcTableSourceConnector}. */
public final class JdbcTableSourceTask extends HandoverTask {
  @Override
  protected Handover.RecordProducer open(Map<String, String> config, Handover handover) {
    SourceOptions options = SourceOptions.of(config);
    return new SourceLoop(
        config,
        new SourceEnvironment(options, Dialects.of(options.connection()), Clock.SYSTEM),
        context.offsetStorageReader(),
        handover);
  }
}
