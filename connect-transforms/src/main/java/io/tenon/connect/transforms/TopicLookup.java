package io.tenon.connect.transforms;

import io.tenon.connect.core.join.LookupStage;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.transforms.lookup.TopicTableHandle;
import io.tenon.connect.transforms.lookup.config.TopicLookupOptions;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.ConnectRecord;

/** Joins each record to the rows of a compacted topic, as a transform or as a stage. */
public final class TopicLookup<R extends ConnectRecord<R>> extends LookupStage<R> {
  @Override
  public ConfigDef config() {
    return TopicLookupOptions.definition();
  }

  @Override
  protected LookupStage.TableHandle createHandle(
      Map<String, ?> options, boolean inStage, Clock clock) {
    return new TopicTableHandle(options, inStage, clock);
  }
}
