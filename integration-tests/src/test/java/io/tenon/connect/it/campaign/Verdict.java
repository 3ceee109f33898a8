package io.tenon.connect.it.campaign;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * How a result differs from its model.
 *
 * @param strange what has arrived and should not have
 */
record Verdict(int expected, List<String> lost, List<String> strange, List<String> repeated) {
  static Verdict of(Collection<String> expected, List<String> arrived) {
    Set<String> model = new HashSet<>(expected);
    Set<String> seen = new HashSet<>();
    List<String> repeated = arrived.stream().filter(row -> !seen.add(row)).toList();
    return new Verdict(
        model.size(),
        expected.stream().filter(row -> !seen.contains(row)).toList(),
        seen.stream().filter(row -> !model.contains(row)).toList(),
        repeated);
  }

  boolean keeps(Guarantee guarantee) {
    return lost.isEmpty() && strange.isEmpty() && (repeated.isEmpty() || !guarantee.isExact());
  }

  @Override
  public String toString() {
    return expected
        + " expected"
        + some(lost, "lost")
        + some(strange, "strange")
        + some(repeated, "repeated");
  }

  private static String some(List<String> rows, String what) {
    return rows.isEmpty()
        ? ""
        : ", " + rows.size() + " " + what + " as in " + rows.subList(0, Math.min(3, rows.size()));
  }
}
