package io.tenon.connect.transforms;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.plugin.Version;
import io.tenon.connect.transforms.query.QueryLoop;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;

/** A task of {@link StreamQueryConnector}. */
public final class StreamQueryTask extends SourceTask {
  private @Nullable QueryLoop loop;

  @Override
  public String version() {
    return Version.CURRENT;
  }

  @Override
  public void start(Map<String, String> config) {
    loop = new QueryLoop(config, context);
  }

  @Override
  public @Nullable List<SourceRecord> poll() throws InterruptedException {
    return requireNonNull(loop).poll();
  }

  @Override
  public void commitRecord(SourceRecord record, @Nullable RecordMetadata metadata) {
    requireNonNull(loop).sent();
  }

  @Override
  public void stop() {
    if (loop != null) {
      loop.close();
    }
  }
}
