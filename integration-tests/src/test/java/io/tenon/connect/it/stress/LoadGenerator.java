package io.tenon.connect.it.stress;

import io.tenon.connect.localstack.kafka.Topics;
import io.tenon.connect.localstack.process.Await;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** Produces input for the flows until it is closed. */
final class LoadGenerator implements AutoCloseable {
  private static final Duration PAUSE = Duration.ofMillis(200);

  private final Topics topics;
  private final List<CompletableFuture<Void>> writers;
  private volatile boolean closed;

  LoadGenerator(Topics topics, List<Flow> flows, Random random) {
    this.topics = topics;
    writers =
        flows.stream()
            .flatMap(flow -> flow.writers(new Random(random.nextLong())).stream())
            .map(
                writer ->
                    CompletableFuture.runAsync(
                        () -> repeat(writer), work -> new Thread(work).start()))
            .toList();
  }

  private void repeat(Runnable writer) {
    while (!closed) {
      writer.run();
      Await.pause(PAUSE);
    }
  }

  @Override
  public void close() {
    closed = true;
    writers.forEach(CompletableFuture::join);
    topics.flush();
  }
}
