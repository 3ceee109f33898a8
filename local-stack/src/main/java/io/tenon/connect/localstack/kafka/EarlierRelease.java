package io.tenon.connect.localstack.kafka;

import io.tenon.connect.localstack.process.Commands;
import io.tenon.connect.localstack.process.Downloads;
import io.tenon.connect.localstack.process.Folders;
import io.tenon.connect.localstack.process.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** An earlier release, which is built from this checkout's history into the user's cache. */
public record EarlierRelease(String version, String commit) {
  /** Returns the release's full archive. The first call on a machine builds it. */
  public Path suite() {
    String file = "tenon-kafka-connect-tables-" + version + ".zip";
    return Downloads.cached("release-" + version + "-" + commit, work -> build(work, file))
        .resolve(file);
  }

  private Path build(Path work, String file) {
    Path sources = work.resolve("sources.zip");
    try {
      Commands.run(
          PluginArchive.checkout(), List.of("git", "archive", "--output=" + sources, commit));
    } catch (IllegalStateException e) {
      throw new IllegalStateException(
          "Release "
              + version
              + " is built from commit "
              + commit
              + ", which this checkout lacks. In a shallow clone, run git fetch --unshallow",
          e);
    }
    Path tree = work.resolve("tree");
    Folders.unzip(sources, tree);
    dropCompilerChecks(tree.resolve("pom.xml"));
    Commands.run(
        tree,
        List.of(
            "mvn", "-B", "-q", "-Dmaven.test.skip=true", "-pl", "distribution", "-am", "package"));
    Path archives = Folders.create(work.resolve("archives"));
    Unchecked.call(
        () ->
            Files.move(tree.resolve("distribution/target").resolve(file), archives.resolve(file)));
    return archives;
  }

  /**
   * The compiler checks take most of the build's time, change no class, and may fail on a later
   * JDK.
   */
  private static void dropCompilerChecks(Path pom) {
    Unchecked.call(
        () ->
            Files.writeString(
                pom,
                Files.readString(pom)
                    .replaceAll("(?s)<(compilerArgs|annotationProcessorPaths)>.*?</\\1>", "")));
  }
}
