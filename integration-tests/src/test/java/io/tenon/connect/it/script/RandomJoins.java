package io.tenon.connect.it.script;

import java.util.List;
import java.util.Random;

/** Random joins of one relation, called {@code a}, with another, called {@code b}. */
final class RandomJoins {
  private static final String COLUMNS =
      "b.n + 0 AS n, COALESCE(a.m, 1) + COALESCE(b.m, a.n) AS m, COALESCE(b.d, a.d) AS d,"
          + " COALESCE(a.s, b.s) AS s";
  private static final List<String> TYPES = List.of("INNER", "LEFT", "RIGHT", "FULL");

  private final Random random;
  private final BothDialects left;

  RandomJoins(Random random, BothDialects left) {
    this.random = random;
    this.left = left;
  }

  BothDialects ofTables(BothDialects right) {
    if (random.nextInt(3) == 0) {
      String type = TYPES.get(random.nextInt(4));
      return BothDialects.format(
          "SELECT COALESCE(a.k, b.k) AS k, "
              + COLUMNS
              + " FROM %s a "
              + type
              + " JOIN %s b ON a.k = b.k"
              + (type.equals("FULL") ? "" : residual()),
          left,
          right);
    }
    String from =
        List.of(
                "%1$s a JOIN %2$s b",
                "%1$s a LEFT JOIN %2$s b", "%2$s b JOIN %1$s a", "%2$s b RIGHT JOIN %1$s a")
            .get(random.nextInt(4));
    return BothDialects.format(
        "SELECT a.k AS k, " + COLUMNS + " FROM " + from + " ON b.k = " + number("a") + residual(),
        left,
        right);
  }

  BothDialects ofStreamAndTable(BothDialects right) {
    String key = number("a");
    String from =
        " FROM %s a "
            + TYPES.get(random.nextInt(2))
            + " JOIN %s b ON "
            + key
            + " = b.k"
            + residual();
    String select = "SELECT " + key + " AS k, " + COLUMNS;
    return BothDialects.format(select + from, select + ", a.t, a.w" + from, left, right);
  }

  BothDialects asOf() {
    String key = number("a");
    String type = TYPES.get(random.nextInt(2));
    String residual = residual();
    int grace = random.nextInt(200);
    String select = "SELECT " + key + " AS k, " + COLUMNS;
    return BothDialects.format(
        (select + " FROM %s a " + type + " JOIN final_rows FOR SYSTEM_TIME AS OF a.ROWTIME b")
            + (" GRACE PERIOD " + grace + " MILLISECONDS ON b.k = " + key + residual),
        (select + ", a.t, a.w FROM %s a " + type + " JOIN LATERAL")
            + (" (SELECT * FROM versions v WHERE v.k = "
                + key
                + " AND v.t <= a.t ORDER BY v.t DESC LIMIT 1) b")
            + (" ON b.present" + residual + " WHERE a.w - a.t <= " + grace),
        left);
  }

  /** An outer join does not take a match whose watermark had closed the kept row's window. */
  BothDialects ofStreams(BothDialects right) {
    String type = TYPES.get(random.nextInt(4));
    int before = random.nextInt(40);
    int after = random.nextInt(40);
    int grace = random.nextInt(100);
    String leftKey = "ABS(" + number("a") + ") %% 3";
    String rightKey = "ABS(" + number("b") + ") %% 3";
    String key = "COALESCE(" + leftKey + ", " + rightKey + ")";
    String select = "SELECT " + key + " AS k, " + COLUMNS;
    String on = " ON " + leftKey + " = " + rightKey + residual();
    return BothDialects.format(
        (select + " FROM %s a " + type + " JOIN %s b")
            + " WITHIN (%d MILLISECONDS, %d MILLISECONDS) GRACE PERIOD %d MILLISECONDS"
                .formatted(before, after, grace)
            + (on + " PARTITION BY " + key),
        (select + ", GREATEST(a.t, b.t) AS t, GREATEST(a.w, b.w) AS w")
            + (" FROM (SELECT * FROM %s x WHERE w - t <= " + (after + grace) + ") a " + type)
            + (" JOIN (SELECT * FROM %s x WHERE w - t <= " + (before + grace) + ") b" + on)
            + (" AND b.t BETWEEN a.t - " + before + " AND a.t + " + after)
            + (type.matches("LEFT|FULL") ? " AND b.w <= a.t + " + (after + grace) : "")
            + (type.matches("RIGHT|FULL") ? " AND a.w <= b.t + " + (before + grace) : ""),
        left,
        right);
  }

  private String number(String side) {
    return List.of("@.n", "@.m", "(@.n + @.m)", "(@.k %% 4)")
        .get(random.nextInt(4))
        .replace("@", side);
  }

  private String residual() {
    return random.nextInt(3) > 0
        ? ""
        : List.of(" AND a.m <> b.m", " AND a.s = b.s", " AND b.n > 2").get(random.nextInt(3));
  }
}
