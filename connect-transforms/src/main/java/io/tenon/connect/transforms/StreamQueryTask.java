package io.tenon.connect.transforms;

import io.tenon.connect.core.source.Handover;
import io.tenon.connect.core.source.HandoverTask;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.transforms.query.QueryLoop;
import java.util.Map;

/** A task of {@link StreamQueryConnector}. */
public final class StreamQueryTask extends HandoverTask {
  @Override
  protected Handover.RecordProducer open(Map<String, String> config, Handover handover) {
    return new QueryLoop(config, context, handover, Clock.SYSTEM);
  }
}
