package io.tenon.connect.core.stage;

import io.tenon.connect.core.plugin.Metrics;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A task's stages, one after another. For one thread, but for {@link #abort}. */
public final class StageChain<R extends ConnectRecord<R>> implements AutoCloseable {
  /** The most records that a stage gets at once. A larger batch saves no more round trips. */
  public static final int BATCH = 2000;

  private static final Logger LOG = LoggerFactory.getLogger(StageChain.class);

  private final List<Link<R>> links = new ArrayList<>();

  /** The figures of each stage are added to {@code metrics}, under its alias. */
  public StageChain(List<StageOptions> stages, Metrics metrics) {
    try {
      stages.forEach(
          stage -> links.add(new Link<>(stage, metrics.part("stage", stage.transform().alias()))));
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** The last call on {@code results} is a flush. */
  public void applyAll(List<R> records, Results<R> results) {
    Results<R> first = results;
    for (int i = links.size() - 1; i >= 0; i--) {
      first = links.get(i).before(first);
    }
    for (int i = 0; i < records.size(); i++) {
      first.add(i, records.get(i));
    }
    first.flush();
  }

  /** Ends the waits of the thread that runs the chain, once that is interrupted. */
  public void abort(Thread caller) {
    links.forEach(link -> link.abort(caller));
  }

  @Override
  public void close() {
    for (Link<R> link : links) {
      try {
        link.close();
      } catch (RuntimeException e) {
        LOG.warn("A stage did not close", e);
      }
    }
  }
}
