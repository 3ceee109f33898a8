package io.tenon.connect.transforms;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.join.Join;
import io.tenon.connect.core.plugin.Metrics;
import io.tenon.connect.core.plugin.Version;
import io.tenon.connect.core.stage.Results;
import io.tenon.connect.core.stage.Stage;
import io.tenon.connect.transforms.lookup.TopicLookupOptions;
import io.tenon.connect.transforms.lookup.TopicTable;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;

/** Joins each record to the rows of a compacted topic, as a transform or as a stage. */
public final class TopicLookup<R extends ConnectRecord<R>> implements Stage<R>, Versioned {
  private @Nullable TopicTable table;
  private @Nullable Join join;

  @Override
  public String version() {
    return Version.CURRENT;
  }

  @Override
  public ConfigDef config() {
    return TopicLookupOptions.definition();
  }

  /** Opens nothing: a worker waits for this call, and does not always close what it configures. */
  @Override
  public void configure(Map<String, ?> options) {
    setUp(options, false);
  }

  @Override
  public void configureStage(Map<String, ?> options, Metrics metrics) {
    setUp(options, true).showIn(metrics);
  }

  @Override
  public @Nullable R apply(R record) {
    return requireNonNull(join).apply(record);
  }

  @Override
  public void applyAll(List<R> records, Results<R> results) {
    requireNonNull(join).applyAll(records, results);
  }

  @Override
  public boolean keepsTopic(Map<String, String> options) {
    return true;
  }

  @Override
  public void check() {
    requireNonNull(table).check();
  }

  @Override
  public void close() {
    if (table != null) {
      table.close();
    }
  }

  private TopicTable setUp(Map<String, ?> options, boolean inStage) {
    table = new TopicTable(options, inStage);
    join = new Join(table.joinOptions(), table);
    return table;
  }
}
