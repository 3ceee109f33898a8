package io.tenon.connect.core.stage;

import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.jspecify.annotations.Nullable;

/** A stage that turns change events into keyed rows and tombstones, which have no before image. */
public interface UnwrappingStage<R extends ConnectRecord<R>> extends Stage<R> {
  /**
   * Makes the configured stage emit Debezium envelopes from now on, for later stages that need the
   * before image. Returns the transform that unwraps those envelopes, or null if this stage cannot
   * postpone unwrapping.
   */
  @Nullable Transformation<R> postponeUnwrapping();
}
