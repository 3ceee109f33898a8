package io.tenon.connect.it;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.process.Unchecked;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;

/** The project's own files, with nothing that a build makes. */
final class Checkout {
  static final Path ROOT = PluginArchive.checkout();

  private Checkout() {}

  /** Those whose path from the root matches. */
  static List<Path> files(String pattern) throws IOException {
    List<Path> found = new ArrayList<>();
    Files.walkFileTree(
        ROOT,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
            return folder.endsWith("target") || folder.endsWith(".git")
                ? FileVisitResult.SKIP_SUBTREE
                : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            found.add(file);
            return FileVisitResult.CONTINUE;
          }
        });
    return found.stream()
        .filter(file -> ROOT.relativize(file).toString().matches(pattern))
        .toList();
  }

  static String text(String pattern) throws IOException {
    return files(pattern).stream()
        .map(file -> Unchecked.call(() -> Files.readString(file)))
        .collect(joining());
  }
}
