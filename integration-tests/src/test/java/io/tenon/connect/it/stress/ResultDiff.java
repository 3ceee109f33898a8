package io.tenon.connect.it.stress;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * How a flow's result differs from its model.
 *
 * @param expected the number of rows in the model
 * @param unexpected the rows that have arrived but are not in the model
 */
record ResultDiff(
    int expected, List<String> lost, List<String> unexpected, List<String> duplicates) {
  static ResultDiff of(Collection<String> expected, List<String> arrived) {
    Set<String> model = new HashSet<>(expected);
    Set<String> seen = new HashSet<>();
    List<String> repeated = arrived.stream().filter(row -> !seen.add(row)).toList();
    return new ResultDiff(
        model.size(),
        expected.stream().filter(row -> !seen.contains(row)).toList(),
        seen.stream().filter(row -> !model.contains(row)).toList(),
        repeated);
  }

  boolean satisfies(Guarantee guarantee) {
    return lost.isEmpty() && unexpected.isEmpty() && (duplicates.isEmpty() || !guarantee.isExact());
  }

  @Override
  public String toString() {
    return expected
        + " expected"
        + sample(lost, "lost")
        + sample(unexpected, "unexpected")
        + sample(duplicates, "duplicated");
  }

  private static String sample(List<String> rows, String what) {
    return rows.isEmpty()
        ? ""
        : ", " + rows.size() + " " + what + " as in " + rows.subList(0, Math.min(3, rows.size()));
  }
}
