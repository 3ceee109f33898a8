package io.tenon.connect.it.script;

import java.util.List;
import java.util.Random;

/** A random WINDOW, and the same grouping in PostgreSQL, which leaves out the late rows. */
final class RandomWindows {
  private final Random random;

  RandomWindows(Random random) {
    this.random = random;
  }

  /** Returns a query with the columns {@code k}, {@code ws} and {@code we}, and then the items. */
  BothDialects query(BothDialects key, BothDialects items, BothDialects from, BothDialects where) {
    int kind = random.nextInt(3);
    int size = 15 + random.nextInt(100);
    int advance = kind == 0 ? size : 5 + random.nextInt(size - 5);
    int grace = random.nextBoolean() ? 0 : random.nextInt(150);
    String window =
        List.of(
                "TUMBLING (SIZE %d MILLISECONDS",
                "HOPPING (SIZE %d MILLISECONDS, ADVANCE BY %d MILLISECONDS",
                "SESSION (%d MILLISECONDS")
            .get(kind)
            .formatted(size, advance);
    String rows = "(SELECT *, %1$s AS g FROM %3$s q WHERE %4$s AND %1$s IS NOT NULL) r";
    return BothDialects.format(
        "SELECT %1$s AS k, WINDOWSTART AS ws, WINDOWEND AS we, %2$s FROM %3$s q WINDOW "
            + (window + ", GRACE PERIOD " + grace + " MILLISECONDS)")
            + (" WHERE %4$s GROUP BY %1$s EMIT " + (random.nextBoolean() ? "FINAL" : "CHANGES")),
        kind == 2 ? sessions(rows, size, grace) : fixed(rows, size, advance, grace),
        key,
        items,
        from,
        where);
  }

  private static String fixed(String rows, int size, int advance, int grace) {
    return """
    SELECT g AS k, ws, ws + SIZE AS we, %2$s FROM ROWS_, generate_series(t - t %% ADVANCE, GREATEST(0, t - SIZE + 1), -ADVANCE) ws
    WHERE w < ws + SIZE + GRACE GROUP BY g, ws
    """
        .replace("SIZE", "" + size)
        .replace("ADVANCE", "" + advance)
        .replace("GRACE", "" + grace)
        .replace("ROWS_", rows);
  }

  private static String sessions(String rows, int gap, int grace) {
    return """
    SELECT g AS k, MIN(t) AS ws, MAX(t) AS we, %2$s FROM (
      SELECT *, COUNT(*) FILTER (WHERE pause > GAP) OVER (PARTITION BY g ORDER BY t) AS session FROM (
        SELECT *, t - LAG(t) OVER (PARTITION BY g ORDER BY t) AS pause FROM ROWS_ WHERE w <= t + GAP + GRACE) p) x
    GROUP BY g, session
    """
        .replace("GAP", "" + gap)
        .replace("GRACE", "" + grace)
        .replace("ROWS_", rows);
  }
}
