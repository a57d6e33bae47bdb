" Vim takes a .rules file that is not udev's, polkit's or the like for Snort's (`hog`), whose syntax
" changes 'iskeyword'.
autocmd BufRead,BufNewFile *.rules
  \ if &filetype =~# '^\(hog\)\=$' | setlocal iskeyword< filetype=rllc | endif
autocmd BufRead,BufNewFile *.sem setfiletype rllc
