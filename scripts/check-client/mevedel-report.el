;;; mevedel-report.el --- Prints the skills and the catalog of the project here, as JSON  -*- lexical-binding: t -*-

;; This runs mevedel 3ba31f4, from before it became niwa. Its own code finds the project, walks the roots, reads each
;; file, names the skills, reads and writes the state, makes the addresses and shares out the budget.
;; The second part below restates what niwa has changed since, so those rules are not checked by it.

(dolist (feature '(mevedel-utilities mevedel-workspace mevedel-models mevedel-permissions mevedel-resource
                   mevedel-skills-prompt))
  (require feature))

(defvar check-workspace (mevedel-workspace))
(defvar check-root (mevedel-workspace-root check-workspace))

;;; What niwa has changed

(setq mevedel-skill-dirs '((".niwa/skills/" project . mevedel) ".agents/skills/"
                           ("~/.niwa/skills/" user . mevedel) "~/.agents/skills/")
      mevedel-skills--bundled-dir (expand-file-name "~/.emacs.d/straight/repos/niwa.el/skills/")
      mevedel-model-context-limit (string-to-number (or (getenv "CHECK_WINDOW") "128000")))

(define-advice mevedel-skills--conflict-prefix (:filter-return (prefix) check)
  (string-replace "mevedel" "niwa" prefix))

(define-advice directory-files-recursively (:filter-args (arguments) no-links)
  (take 4 arguments))

(define-advice mevedel-skills--state-file (:override () check)
  (expand-file-name ".niwa/skills-state.eld" check-root))

(define-advice mevedel-skills--state-key (:before-until (skill) check)
  (let ((file (mevedel-skill-source-file skill)))
    (and (string-prefix-p check-root file)
         (concat "workspace:" (string-remove-prefix check-root file)))))

(define-advice mevedel-skills--entry-base (:override (skill &rest _) check)
  (concat "- " (mevedel-skill-name skill) " [Read " (mevedel-resource--skill-address skill) "]:"))

(define-advice mevedel-skills--entry-description (:filter-return (text) first-sentence)
  (string-match (rx (* (any "\r\n")) (group (*? nonl) (or (seq (any ".!?") (or " " eol)) eol))) text)
  (mevedel-skills--truncate-text (replace-regexp-in-string (rx (group (any ".!?")) " " eos) "\\1" (match-string 1 text))
                                 160))

;;; The report

(let* ((skills (mevedel-skills-scan check-root mevedel-skill-dirs))
       (session (mevedel-session--create :workspace check-workspace :skills skills))
       (unwanted (split-string (or (getenv "CHECK_DISABLE") ""))))
  (dolist (skill skills)
    (when (member (mevedel-skill-name skill) unwanted)
      (mevedel-skills--set-enabled skill nil)))
  (let ((offered (mevedel-skills--listing-candidates session))
        (coding-system-for-write 'utf-8-unix))
    (with-temp-file (getenv "CHECK_REPORT")
      (json-insert
       (list :skills (vconcat (mapcar (lambda (skill)
                                        (list :name (mevedel-skill-name skill)
                                              :path (mevedel-skill-source-file skill)
                                              :enabled (or (mevedel-skills--skill-enabled-p skill) :false)))
                                      skills))
             :catalog (if offered (mevedel-skills--format-listing offered) ""))))))
