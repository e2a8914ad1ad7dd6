use crate::support::{assert_contains, stdout};

/// What bash's completion function offers for the last word. With nothing, bash offers paths.
#[cfg(unix)]
fn offered_by_bash(words: &[&str]) -> String {
    const DRIVER: &str = r#"
        source ../completions
        COMP_WORDS=(pystats-diff "$@") COMP_CWORD=$#
        registered=$(complete -p pystats-diff)
        registered=${registered#*-F }
        ${registered%% *} pystats-diff "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"
        printf %s "${COMPREPLY[*]}"
    "#;
    let scratch = crate::support::Scratch::new();
    scratch.write("completions", stdout(&["completions", "bash"]));
    scratch.write("work/main/dump.txt", "");
    let mut bash = std::process::Command::new("bash");
    bash.current_dir(scratch.path("work")).args(["-c", DRIVER, "bash"]).args(words);
    let output = bash.output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    String::from_utf8(output.stdout).unwrap()
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_flags_values_and_paths() {
    let cases: [(&[&str], &str); 8] = [
        (&["ma"], "man main"),
        (&["main", ""], ""),
        (&["main", "ma"], ""),
        (&["main", "branch", "--vi"], "--view"),
        (&["main", "--view", "s"], "summary"),
        (&["convert", "--lab"], "--label"),
        (&["convert", ""], ""),
        (&["completions", "z"], "zsh"),
    ];
    for (words, expected) in cases {
        assert_eq!(offered_by_bash(words), expected, "{words:?}");
    }
}

/// These scripts are patched as text, which a new generator could undo in silence.
#[test]
fn zsh_and_fish_take_a_command_or_a_path_first() {
    let zsh = stdout(&["completions", "zsh"]);
    assert_contains(&zsh, "local -a positions");
    assert_contains(&zsh, "' \\\n\"${positions[@]}\" \\\n&& ret=0");
    assert!(!zsh.contains("$line[2]") && !zsh.contains("\":: :_pystats-diff_commands\""));

    let fish = stdout(&["completions", "fish"]);
    let view = fish.lines().find(|line| line.contains(" -l view ")).unwrap();
    assert_contains(view, "-n \"not __fish_pystats_diff_using_subcommand ");
    assert_contains(&fish, "function __fish_pystats_diff_using_subcommand");
}

#[test]
fn the_manual_has_every_command_and_flag_of_the_help() {
    let manual = stdout(&["man"]).replace("\\-", "-");
    let mut sections = manual.split(".SH \"PYSTATS-DIFF ");
    let help = stdout(&["--help"]);
    let commands = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let commands = commands.take_while(|line| !line.is_empty());
    let commands = commands.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    for command in [""].into_iter().chain(commands.filter(|name| !["", "help"].contains(name))) {
        let section = sections.next().unwrap();
        assert!(section.starts_with(&command.to_uppercase()), "{command}");
        let help = if command.is_empty() { help.clone() } else { stdout(&[command, "--help"]) };
        for flag in help.lines().filter_map(|line| line.strip_prefix("      --")) {
            assert_contains(section, &format!("--{}", flag.split([' ', '[']).next().unwrap()));
        }
    }
    assert_eq!(sections.next(), None);
    assert!(!manual.contains("(1)"), "there is no other page to refer to");
}
