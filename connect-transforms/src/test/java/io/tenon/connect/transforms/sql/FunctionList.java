package io.tenon.connect.transforms.sql;

import java.util.List;

/** The functions' definitions, for tests outside their package. */
public final class FunctionList {
  public record Entry(String group, String signature, String meaning, String example) {}

  private FunctionList() {}

  public static List<Entry> entries() {
    return FunctionRegistry.GROUPS.stream()
        .flatMap(
            group ->
                group.functions().stream()
                    .map(
                        each ->
                            new Entry(
                                group.title(),
                                each.signature().toString(),
                                each.description(),
                                each.example())))
        .toList();
  }
}
