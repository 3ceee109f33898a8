package io.tenon.connect.benchmarks.script;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Orders of 1,000 customers, in windows of 10 seconds that advance by 2. */
final class HoppingWorkload extends WindowWorkload {
  private static final int CUSTOMERS = 1_000;

  HoppingWorkload(int records) {
    super(
        records,
        CUSTOMERS,
        "HOPPING (SIZE 10 SECONDS, ADVANCE BY 2 SECONDS, GRACE PERIOD 1 SECOND)");
  }

  @Override
  public List<Peer> peers() {
    return List.of(Peer.streams("hopping"));
  }

  @Override
  Collection<Totals> windows() {
    Map<Long, Totals> windows = new HashMap<>();
    forEachOrder(
        (order, time) -> {
          for (long start : EventTime.hoppingStarts(time)) {
            windows
                .computeIfAbsent(
                    start * CUSTOMERS + order.customerId(),
                    key -> new Totals(order.customerId(), start, start + 10_000))
                .add(order);
          }
        });
    return windows.values();
  }
}
