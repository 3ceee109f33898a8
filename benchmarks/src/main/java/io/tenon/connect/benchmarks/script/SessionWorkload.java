package io.tenon.connect.benchmarks.script;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Orders of 50,000 customers, in sessions that end after 5 seconds with no order. A customer orders
 * every 2.5 seconds on average, so a session has about seven orders.
 */
final class SessionWorkload extends WindowWorkload {
  private static final int CUSTOMERS = 50_000;
  private static final int GAP_MILLIS = 5_000;

  SessionWorkload(int records) {
    super(records, CUSTOMERS, "SESSION (5 SECONDS, GRACE PERIOD 1 SECOND)");
  }

  @Override
  public List<Peer> peers() {
    return List.of(Peer.streams("sessions"));
  }

  @Override
  Collection<Totals> windows() {
    List<Totals> sessions = new ArrayList<>();
    Map<Long, Totals> open = new HashMap<>();
    forEachOrder(
        (order, time) -> {
          Totals session = open.get(order.customerId());
          if (session == null || time - session.end > GAP_MILLIS) {
            session = new Totals(order.customerId(), time, time);
            open.put(order.customerId(), session);
            sessions.add(session);
          }
          session.end = time;
          session.add(order);
        });
    return sessions;
  }
}
