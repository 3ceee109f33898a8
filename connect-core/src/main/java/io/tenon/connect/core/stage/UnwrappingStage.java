package io.tenon.connect.core.stage;

import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.jspecify.annotations.Nullable;

/** A stage that turns change events into keyed rows and tombstones, which have no former values. */
public interface UnwrappingStage<R extends ConnectRecord<R>> extends Stage<R> {
  /**
   * Has the configured stage give Debezium's envelopes from now on, for later stages that need the
   * former values. Returns the transform that unwraps those, or null if the stage cannot wait.
   */
  @Nullable Transformation<R> postponeUnwrapping();
}
