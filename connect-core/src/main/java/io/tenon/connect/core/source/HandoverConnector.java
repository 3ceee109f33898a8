package io.tenon.connect.core.source;

import java.util.Map;

/** A source connector whose tasks pass their records to the worker through a {@link Handover}. */
public abstract class HandoverConnector extends NumberedTasksConnector {
  @Override
  public void start(Map<String, String> submitted) {
    super.start(submitted);
    Handover.logAdvice(submitted);
  }
}
